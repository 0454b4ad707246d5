"""Fetching pretrained models, and running them in ONNX Runtime."""
