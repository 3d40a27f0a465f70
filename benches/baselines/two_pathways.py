"""The topology paper's network and protocol in eager PyTorch, with the features computed beforehand."""

import copy

import numpy as np
import torch
from torch import nn

from gpscape import topology


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()

        def hidden(inputs: int) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Dropout(0.2))

        self.nodes, self.adjacency = hidden(50), hidden(100)
        self.head = nn.Sequential(hidden(132), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.head(torch.cat([self.nodes(rows[:, :50]), self.adjacency(rows[:, 50:150]), rows[:, 150:]], 1))[:, 0]


def train(seed: int) -> int:
    """Three starts on one data set. Returns the epochs that they took."""
    torch.manual_seed(seed)
    data, epochs = topology.generate(seed=seed), 0
    features, y = topology.features(data.graphs), data.phenotypes
    parts = [
        data.graphs.nodes.reshape(300, -1),
        data.graphs.adjacency.reshape(300, -1),
        features - features[:180].mean(0),
    ]
    rows, y = torch.tensor(np.hstack(parts)).float(), torch.tensor((y - y[:180].mean()) / y[:180].std()).float()
    for _ in range(3):
        network = Network()
        adam = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=0.01, fused=True)
        plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(adam, factor=0.5, patience=10)
        best = (np.inf, 0, None)
        for epoch in range(200):
            network.train()
            for batch in torch.randperm(180).split(8):
                adam.zero_grad()
                nn.functional.mse_loss(network(rows[batch]), y[batch]).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                adam.step()
            with torch.no_grad():
                loss = nn.functional.mse_loss(network.eval()(rows[180:240]), y[180:240]).item()
            plateau.step(loss)
            epochs += 1
            if loss < best[0]:
                best = (loss, epoch, copy.deepcopy(network.state_dict()))
            if epoch - best[1] >= 20:
                break
    return epochs
