"""The values and functions of kernels. Each adds ops to the kernel being traced."""
