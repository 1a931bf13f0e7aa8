"""glTF and VRM files without Blender: `reading` takes head motion from one, and `patching` adds a clip to one."""

CHARACTER_SUFFIXES = (".glb", ".gltf", ".vrm")
GLTF_SUFFIXES = (*CHARACTER_SUFFIXES, ".vrma")
