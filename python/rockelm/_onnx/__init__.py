"""Fitted models as ONNX graphs. It reads their arrays, and nothing else in the library imports it."""
