"""Imports TensorFlow: quiet and on one thread, so that results repeat exactly."""

import os
import sys
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")

# TensorFlow loads Keras if it can, and Keras loads SciPy and Matplotlib: seconds spent on nothing we use.
_hides_keras = sys.modules.setdefault("keras", None) is None  # type: ignore[arg-type]
try:
    import tensorflow as tf
    from tensorflow.compiler.tf2xla.python.xla import dynamic_update_slice
finally:
    if _hides_keras:
        del sys.modules["keras"]

Tensor = Any

__all__ = ["Tensor", "dynamic_update_slice", "tf"]
