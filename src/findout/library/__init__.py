"""Sources that findout has read: snapshots, search, the graph, quotes and the scan."""
