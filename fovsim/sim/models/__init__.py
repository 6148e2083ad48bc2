"""Reading URDF files, meshes and textures. Only OBJ is read without a library that is slow to import."""
