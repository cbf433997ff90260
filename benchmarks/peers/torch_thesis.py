"""The thesis's training step as one would write it in PyTorch."""

import torch


def epoch_runner(x, y, device, batch_size=64):
    x, y = (torch.asarray(rows, device=device) for rows in (x, y))
    maps = [torch.nn.init.orthogonal_(torch.empty(300, 300, device=device)).requires_grad_() for _ in range(2)]
    # Each device's fastest form of the optimiser.
    form = {"fused": True} if device == "cpu" else {"foreach": True}
    optimiser = torch.optim.Adagrad(maps, lr=0.1, initial_accumulator_value=0.1, **form)
    batches = list(zip(x.split(batch_size), y.split(batch_size), strict=True))

    def epoch():
        for left, right in batches:
            optimiser.zero_grad()
            loss = -torch.nn.functional.cosine_similarity(left @ maps[0], right @ maps[1]).mean()
            loss.backward()
            optimiser.step()
        return loss.item()

    return epoch
