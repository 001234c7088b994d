"""From the kernel's tree to sentences."""

from symbounds.prove.wording.proofs import steps_of, tidied

__all__ = ["steps_of", "tidied"]
