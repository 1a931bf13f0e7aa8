"""Which bones of the trunk share the chest's rotation."""

from .chain import HELPER
from .skeleton import Skeleton

LOWER_BODY = {"hip", "hips", "pelvis", "thigh", "leg", "femur", "upperleg", "root", "下半身"}


def find_spine(skeleton: Skeleton, chest: str | None) -> tuple[str, ...]:
    """From the waist up to the chest. No bone that carries the legs is among them, so the feet stay in place."""
    if chest is None:
        return ()
    top = skeleton.names.index(chest)
    # Hair and props on the head or the arms have roots and legs too.
    upper = {joint for child in skeleton.children[top] for joint in skeleton.branch(child)[1:]}
    lower = [joint for joint, words in enumerate(skeleton.words) if joint not in upper and LOWER_BODY & set(words)]
    if len(skeleton.limbs) == 2 and skeleton.limbs[0].joint not in (*upper, *skeleton.children[top]):
        lower.append(skeleton.limbs[0].joint)
    fixed = {*lower, *(above for joint in lower for above in skeleton.ancestors(joint))}
    trunk = [joint for joint in [top, *skeleton.ancestors(top)][:-1] if joint not in fixed]
    return tuple(skeleton.names[joint] for joint in reversed(trunk) if HELPER.isdisjoint(skeleton.words[joint]))
