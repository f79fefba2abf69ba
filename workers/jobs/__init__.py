"""Jobs: the store, leases, the queue and workers."""
