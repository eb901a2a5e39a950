"""The Detector, ONNX export and language routing."""
