"""The network, its losses and its ONNX export."""
