"""Arrays, kernels, threads, memory and HTTP: what knows nothing of words."""
