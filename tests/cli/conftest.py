import pytest

from rockelm._cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds `data` as data.csv. Return its output, or else its error.

    All that it said on standard error is then in `run.said`.
    """
    monkeypatch.chdir(tmp_path)

    def run(command, data=None, status=0):
        if data is not None:
            (tmp_path / "data.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        found = main(command.split())
        output, errors = capsys.readouterr()
        run.said = errors
        assert found == status, errors
        assert "Traceback" not in errors
        return errors.splitlines()[-1] if status else output

    return run
