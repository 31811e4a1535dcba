"""Prints the median milliseconds that an installed peer takes for one of speed_benchmark's jobs."""

import itertools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

Job = Callable[[], object]


def faiss_best(path: str) -> Job:
    """Queries to the quickest of several indexes, each set to find 99% of the ten nearest."""
    import faiss
    import numpy

    vectors = numpy.load(path)
    draws = numpy.random.default_rng(1).integers(len(vectors), size=200_000)
    seeds = vectors[draws[:200]]
    _, truth = faiss.knn(seeds, vectors, 11)
    root = int(len(vectors) ** 0.5)
    halves = f"PQ{vectors.shape[1] // 2}x4"
    efforts = [*range(4, 64, 4), 64, 96, 128, 192, 256, 512]
    kinds = {
        f"IVF{2 * root},{halves}fsr,RFlat": "nprobe={},k_factor_rf=4",
        f"IVF{2 * root},{halves}fs,RFlat": "nprobe={},k_factor_rf=10",
        f"IVF{4 * root},{halves}fs,RFlat": "nprobe={},k_factor_rf=10",
        "HNSW32": "efSearch={}",
    }

    def tuned(kind: str) -> tuple[float, Job]:
        faiss.omp_set_num_threads(os.cpu_count() or 1)
        index = faiss.index_factory(vectors.shape[1], kind)
        index.train(vectors[draws])
        index.add(vectors)
        faiss.omp_set_num_threads(1)
        turns = itertools.cycle(draws)

        def query() -> object:
            return index.search(vectors[next(turns)][None], 11)

        for setting in map(kinds[kind].format, efforts):
            faiss.ParameterSpace().set_index_parameters(index, setting)
            found = index.search(seeds, 11)[1]
            recall = numpy.mean([numpy.isin(t[1:], f) for t, f in zip(truth, found)])
            if recall >= 0.99:
                break
        milliseconds = median_milliseconds(query)
        print(f"{kind} {setting}: recall {recall:.3f}, {milliseconds:.3f} ms", file=sys.stderr)
        return milliseconds if recall >= 0.99 else math.inf, query

    return min(map(tuned, kinds), key=lambda result: result[0])[1]


def kymatio_scattering(samples: str) -> Job:
    import torch
    from kymatio.torch import Scattering1D

    torch.set_num_threads(1)
    scattering = Scattering1D(J=13, shape=int(samples), Q=(8, 1))
    signal = torch.randn(int(samples))
    return lambda: scattering(signal)


def torch_dnn_step(widths: str) -> Job:
    import torch
    from torch import nn

    torch.set_num_threads(2)
    sizes = [int(width) for width in widths.split("-")]
    layers = [nn.Dropout(0.2)]
    for number in range(1, len(sizes)):
        layers.append(nn.Linear(sizes[number - 1], sizes[number]))
        if number not in (3, 5):
            layers.append(nn.ReLU())
    network = nn.Sequential(*layers)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    inputs = torch.randn(256, sizes[0])

    def step() -> None:
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs), torch.randint(sizes[-1], (256,))).backward()
        optimiser.step()

    return step


def torch_mcrbm_update() -> Job:
    """The paper's shape, with gradients written out and sparse pooling."""
    import torch

    torch.set_num_threads(2)
    visible, units, means, batch = 310, 625, 512, 128
    filters = 0.02 * torch.randn(4 * units, visible)
    mean_filters = 0.05 * torch.randn(means, visible)
    window = (4 * torch.arange(units)[:, None] + torch.arange(9)) % (4 * units)
    dense = torch.zeros(units, 4 * units).scatter_(1, window, 1 / 9)
    pooling, unpooling = dense.to_sparse_csr(), dense.T.contiguous().to_sparse_csr()
    data, chains = torch.randn(visible, batch), torch.randn(visible, batch)

    def infer(v: Any) -> tuple[Any, Any, Any, Any]:
        length = ((v * v).mean(0) + 0.5).sqrt()
        unit = v / length
        factors = filters @ unit
        gates = torch.sigmoid(2 - 0.5 * (pooling @ (factors * factors)))
        return length, unit, (unpooling @ gates) * factors, torch.sigmoid(mean_filters @ v - 2)

    def slope(v: Any) -> Any:
        length, unit, gated, active = infer(v)
        pull = filters.T @ gated
        return (pull - unit * (unit * pull).mean(0)) / length + v - mean_filters.T @ active

    def update() -> None:
        momentum = torch.randn(visible, batch) - 0.005 * slope(chains)
        for _ in range(20):
            chains.add_(momentum, alpha=0.01)
            momentum.sub_(slope(chains), alpha=0.01)
        for v, rate in ((data, 1e-4), (chains, -1e-4)):
            _, unit, gated, active = infer(v)
            filters.addmm_(gated, unit.T, alpha=-rate)
            mean_filters.addmm_(active, v.T, alpha=rate)

    return update


def median_milliseconds(job: Job) -> float:
    job()
    times: list[float] = []
    while len(times) < 3 or sum(times) < 3:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


JOBS: dict[str, Callable[..., Job]] = {
    "dnn": torch_dnn_step,
    "faiss": faiss_best,
    "kymatio": kymatio_scattering,
    "mcrbm": torch_mcrbm_update,
}

if __name__ == "__main__":
    print(median_milliseconds(JOBS[sys.argv[1]](*sys.argv[2:])))
