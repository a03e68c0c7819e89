"""Your operator inside PyTorch, ONNX Runtime or TensorFlow. Each module loads its framework, and no other.

from ascendlab.frameworks import pytorch
tanh = pytorch.register("lab::tanh", projects.load("TanhCustom"))
"""

from ascendlab.frameworks.adapter import Adapter, MissingFrameworkError

__all__ = ["Adapter", "MissingFrameworkError"]
