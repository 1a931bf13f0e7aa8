"""Work in other processes: Blender as a child, and batches on all cores or a cluster that resume past bad items."""
