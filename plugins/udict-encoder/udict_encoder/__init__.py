"""A pretrained multilingual encoder as evidence for udict."""

from udict_encoder.evidence import Encoder

__all__ = ["Encoder"]
