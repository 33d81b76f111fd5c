"""The neural engine: SigLIP 2 and DETR, converted once to int8 and run in ONNX Runtime."""
