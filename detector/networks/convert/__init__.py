"""Turning the hub's safetensors into ONNX graphs, with neither PyTorch nor an exporter."""
