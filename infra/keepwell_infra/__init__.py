"""SQL, the vector index, the model and the token bucket. Knows nothing of memories or accounts."""

import os

# Native libraries read these as they load, so they are set before any module here imports one.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Our matrices are tiny. Idle BLAS threads would spin, and double the CPU of a search.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
