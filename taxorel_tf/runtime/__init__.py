"""`transformer` on ONNX Runtime: it starts without TensorFlow, and its backbone runs in 8 bits."""

import os

# Otherwise ONNX Runtime keeps a device id and reports on its sessions. Its API comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
