"""Many pieces of work: on all cores or on a cluster, resumable, and past bad items."""
