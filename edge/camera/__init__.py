"""Any video source as a stream of native YUV frames."""
