"""Ready kernels for NumPy arrays and PyTorch tensors, of any sizes and strides.

Each function writes to `out` and returns it. Without one, it makes an array like its
first argument. None records a gradient.
"""

from tilering.ops._attention import attention
from tilering.ops._matmul import matmul
from tilering.ops._rows import layer_norm, rms_norm, softmax

__all__ = ["attention", "layer_norm", "matmul", "rms_norm", "softmax"]
