"""The names of a model's files."""

REQUIRED_FILES = ("config.json", "tokenizer.json")
MODULES_FILE = "modules.json"  # where Sentence Transformers lists a model's layers
# In order of preference: 8-bit weights are a quarter of the download, and faster.
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
WEIGHT_FILES = (*ONNX_FILES, "model.safetensors")
