# The CUDA back end.
