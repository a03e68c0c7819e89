"""`ascendlab selftest`: every operator by every route on one backend, and a report that can be sent in."""
