"""The rockelm command."""

import argparse


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="rockelm")
    parser.add_subparsers(required=True).add_parser("demo", help="compare with an SVC on real data")
    parser.parse_args(arguments)
    from .demo import demo

    demo()
    return 0
