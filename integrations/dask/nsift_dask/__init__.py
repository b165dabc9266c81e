"""Find a job's straggler with `nsift ranks`, summarising its profiles on a Dask cluster."""

from nsift_dask.job import Job, NsiftError, Progress, map_ranks, ranks, reduce_ranks

__all__ = ["Job", "NsiftError", "Progress", "map_ranks", "ranks", "reduce_ranks"]
