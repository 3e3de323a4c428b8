"""A second right answer to every *Your turn*, in the styles of people who are new to NumPy."""

import cmath
import itertools
import math

import numpy as np


def floor_of_a_batch(gamma, draws):
    return np.array([gamma / (draws * (1 - gamma))])


def my_first_step(point, helper):
    gradients = [helper.gradient(list(point), [i]) for i in helper.sample()]
    for j in range(len(point)):
        point[j] -= helper.step * sum(g[j] for g in gradients) / len(gradients)
    return list(point)


def logistic_sample_gradient(v, y, w):
    margin = y * sum(v[j] * w[j] for j in range(len(w)))
    return (-y * entry / (1 + math.exp(margin)) for entry in v)


def clip_gradient(vector, most):
    length = math.hypot(*vector)
    return tuple(entry if length <= most else entry * most / length for entry in vector)


def greedy_step(error, curvature, noise):
    return [1 / (curvature + noise / (curvature * error))]


def update_average(mean, weight, point, gamma):
    share = gamma / (weight + gamma)
    return [[m + share * (p - m) for m, p in zip(mean, point, strict=True)], weight + gamma]


def all_batch_means(rows, size):
    batches = itertools.combinations(rows.tolist(), size)
    return [tuple(sum(column) / size for column in zip(*batch, strict=True)) for batch in batches]


def frozen_path(rows, indices, gamma):
    path = [[0.0] * len(rows[0])]
    for i in indices:
        path.append([entry - gamma * g for entry, g in zip(path[-1], rows[i], strict=True)])
    return path[1:]


def my_saga(fresh, stored, indices=None):
    estimate = sum(stored) / len(stored)
    for place, i in enumerate(indices):
        estimate += (fresh[place] - stored[i]) / len(indices)
        stored[i] = fresh[place]
    return estimate.tolist()


def sag_mean_step(x, mean, gamma, curvature, count):
    mean += (curvature * x - mean) / count
    return np.array([x - gamma * mean, mean])


def my_svrg(fresh, stored, indices):
    full = stored.sum(axis=0) / len(stored)
    changes = [row - stored[i] for row, i in zip(fresh, indices, strict=True)]
    return tuple(full + sum(changes) / len(changes))


def inner_length(gamma, L, mu, factor):
    return [1 / (mu * gamma) / (factor - 2 * gamma * L * (1 + factor))]


def model_change(point, centre, g, gamma):
    moves = [point[j] - centre[j] for j in range(len(g))]
    return [sum(move * (g[j] + move / (2 * gamma)) for j, move in enumerate(moves))]


def longest_fixed_step(fit, g):
    on = [abs(entry) for entry, slope in zip(fit, g, strict=True) if slope == 0]
    return (min(on) / max(map(abs, g)),)


def estimated_floor(gamma, factor, count, nu):
    return [4 * gamma**2 * factor * sum(nu**2 for _ in range(count)) / (1 - (1 - 2 * gamma) ** 2)]


def squared_measure(point, g, gamma, count):
    z = [point[j] - gamma * g[j] for j in range(len(g))]
    kept = sorted(range(len(z)), key=lambda j: abs(z[j]))[-count:]
    terms = (g[j] ** 2 - (0 if j in kept else z[j] ** 2 / gamma**2) for j in range(len(z)))
    return [math.fsum(terms)]


def doubling_batch(at, size, every, most):
    return [min(float(most), math.ldexp(size, at // every))]


def mean_kept_error(point, rows, gamma):
    total = [0.0] * len(point)
    for g in rows:
        j = max(range(len(g)), key=lambda j: abs(point[j] - gamma * g[j]))
        total[j] += (g[j] - sum(rows[:, j]) / len(rows)) / len(rows)
    return total


def heavy_weight(count, size, square):
    return [1 + math.sqrt((square - 1) * (count / size - 1))]


def scsg_estimate(A, b, point, snapshot, small, large):
    change = sum(2 * (A[i] @ (point - snapshot)) * A[i] for i in small) / len(small)
    return list(change + sum(2 * (A[i] @ snapshot - b[i]) * A[i] for i in large) / len(large))


def patch_pixels(a, b, c, d):
    return [(a + u * b + v * c + u * v * d) / 2 for v in (1, -1) for u in (1, -1)]


def held_out_error(A, b, train, test):
    x = np.linalg.pinv(A[train]) @ b[train]
    return [sum((A[i] @ x - b[i]) ** 2 for i in test) / len(test)]


def central_difference(function, point, direction, h):
    ahead, behind = (function(point + sign * h * direction) for sign in (1, -1))
    return [(ahead - behind) / (2 * h)]


def clipped_rule(point, gradient, gamma, count, most=5):
    length = math.sqrt(sum(entry * entry for entry in gradient))
    factor = most / length if length > most else 1
    return (point[j] - gamma * factor * gradient[j] for j in range(len(point)))


def catch_up(value, factor, drift, count):
    for _ in range(count):
        value = factor * value - drift
    return [value]


def my_heavy_ball(x, grad, g, k, m, momentum):
    m = [momentum * m[j] + grad[j] for j in range(len(x))]
    return [[x[j] - g * m[j] for j in range(len(x))], m]


def parabola_rate(h, gamma, beta):
    middle = (1 + beta - gamma * h) / 2
    root = (middle**2 - beta) ** 0.5  # complex for Python's numbers, but NaN for NumPy's
    return max(cmath.polar(middle + sign * root)[0] for sign in (1, -1))


def my_nesterov(point, gradient, gamma, k, m, b=0.5):
    if k == 0:
        return [point - gamma * (1 + b) * gradient, gradient]
    return [point - gamma * ((1 + b) * gradient + b * b * m), b * m + gradient]


def my_adagrad(point, gradient, gamma, k, v, tiny=1e-10):
    v = gradient**2 if k == 0 else v + gradient**2
    moved = np.zeros(len(point))
    for j in range(len(point)):
        moved[j] = point[j] - gamma * gradient[j] / (math.sqrt(v[j]) + tiny)
    return np.array([moved, v])


def adam_direction(first, second, at, b1, b2):
    scale = math.sqrt(1 - b2 ** (at + 1)) / (1 - b1 ** (at + 1))
    direction = [scale * first[j] / math.sqrt(second[j]) for j in range(len(first))]
    return direction[0] if len(direction) == 1 else direction


def warm_cosine(at, height, warm, total):
    size = height * math.cos(math.pi * at / (2 * total)) ** 2
    return [size * (at + 1) / warm if at < warm else size]


def proximal_step(point, g, gamma, weight):
    z = [entry - gamma * slope for entry, slope in zip(point, g, strict=True)]
    return tuple(math.copysign(max(abs(entry) - gamma * weight, 0), entry) for entry in z)


def my_fista(point, helper):
    last = helper.memory["last"] if helper.k else point
    helper.memory["last"] = point
    u = point + (helper.k - 1) / (helper.k + 2) * (point - last)
    return helper.prox(x=u - helper.step * helper.gradient(u), step=helper.step).tolist()


def importance_plan(L):
    p = [(1 / len(L) + one / sum(L)) / 2 for one in L]
    return [p, [min(len(L) * chance / (2 * one) for chance, one in zip(p, L, strict=True))]]


def dual_step(point, a, v, y, ridge, count):
    scale = 1 / (ridge * count)
    d = (2 * (np.dot(v, point) - y) - a) / (1 + 2 * scale * np.dot(v, v))
    return [[point[j] - d * scale * v[j] for j in range(len(v))], [a + d]]
