"""habitat-lab's ObjectNav task, run in a worker process, and the export of our homes to it."""
