"""Descent Lab's front ends: the Streamlit app and the `descentlab` command."""

import os

# The matrices are small. On a busy machine, BLAS threads spend far longer waiting for each other than working.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
