"""Schedules that are right, in the language of schedule.py."""

import ast
import textwrap

TEXT = """
# in step
def load():
    for k in range(n): produce(a)
def math():
    for k in range(n): wait(a); use(a); release(a)

# tiles against elements
def load():
    for k in range(cdiv(n, 3)): produce(b)
def math():
    for k in range(0, n, 3): consume(b)

# constant counts
def load():
    for k in range(100): produce(b)
def math():
    for i in range(10):
        for j in range(10): consume(b)

# two stages in each step
def load():
    for k in range(2 * n): produce(b)
def math():
    for k in range(n): wait(b); wait(b); release(b); release(b)

# unrolled with a remainder
def load():
    assert n >= 0
    for k in range(n): produce(a)
def math():
    for k in range(n // 2): consume(a); consume(a)
    if n % 2 == 1: consume(a)

# peeled, and released a step late
def load():
    for k in range(n): produce(a)
def math():
    if n > 0:
        wait(a)
        for k in range(1, n): wait(a); release(a); use(a)
        release(a)

# released a step late, under a condition
def load():
    for k in range(n): produce(a)
def math():
    for k in range(n):
        wait(a)
        if k > 0: release(a)
    if n > 0: release(a)

# split for masks
def load():
    for k in range(n): produce(b)
def math():
    for k in range(min(max(m, 0), n)): consume(b)
    for k in range(max(min(m, n), 0), n): consume(b)

# persistent, with a step from the launch
def load():
    for tile in range(0, n, m):
        for k in range(tile): produce(a)
def math():
    for tile in range(0, n, m):
        if tile > 0:
            wait(a)
            for k in range(1, tile): wait(a); release(a)
            release(a)

# two rings, one a step behind
def load():
    for k in range(n): produce(a); produce(b)
def math():
    if n > 0:
        consume(a)
        for k in range(1, n): wait(a); consume(b); release(a)
        consume(b)

# consumers that share
def load():
    for k in range(n): produce(a)
def math(instances=2):
    for k in range(n): consume(a)
def watch():
    for k in range(n): consume(a)

# consumers that take turns
def load():
    for k in range(n): produce(turns)
def math(instances=2):
    for k in range(instance, n, 2): wait(turns); use(turns); release(turns)

# a pipeline of three
def load():
    for k in range(n): produce(a)
def convert():
    for k in range(n): wait(a); acquire(b); release(a); commit(b)
def math():
    for k in range(n): consume(b)

# question and answer
def ask():
    for k in range(n): produce(one); consume(a)
def answer():
    for k in range(n): consume(one); produce(a)

# conditions, joined in one role
def load():
    for k in range(n):
        if k != m and k < 5: produce(a); produce(b)
def math():
    for k in range(n):
        if k != m:
            if k < 5: consume(a)
        if k != m and k < 5: consume(b)

# a carried bound
def load():
    x = n
    while x > 1: produce(a); x = x // 2
    for k in range(x): produce(b)
def math():
    x = n
    while x > 1: consume(a); x = x // 2
    for k in range(x): consume(b)

# a bound from a loop without stages
def load():
    for k in range(n): x = (x * 3 + k) % 5
    for k in range(x): produce(a)
def math():
    for k in range(n): y = y + 1; x = (x * 3 + k) % 5
    for k in range(x): consume(a)

# a cursor that skips whole laps
def load():
    for k in range(n): produce(a); skip(a, 4 * k)
def math():
    for k in range(n): consume(a)

# run ahead
def kernel():
    for k in range(min(n, 2)): produce(b)
    for k in range(n):
        wait(b); use(b); release(b)
        if k + 2 < n: produce(b)

# run ahead for a constant count
def kernel():
    for i in range(m):
        for k in range(3): produce(b)
        for k in range(500):
            consume(b)
            if k < 497: produce(b)

# never more than the ring holds
def kernel():
    assert n <= 3
    for k in range(n): produce(b)
    for k in range(n): consume(b)

# a buffer between barriers
def load():
    for k in range(n): barrier(); barrier(); read(0); produce(a)
def math():
    for k in range(n): barrier(); write(0); barrier(); consume(a); read(0)

# a buffer that travels with a ring
def load():
    for k in range(n): acquire(one); write(0); commit(one)
def math():
    for k in range(n): wait(one); read(0); release(one)

# two buffers that travel with a ring
def load():
    for k in range(n): acquire(a); write(k % 2); commit(a)
def math():
    for k in range(n): wait(a); read(k % 2); release(a)

# a buffer ordered through a third role
def first():
    write(0); produce(a)
def second():
    consume(a); produce(b)
def third():
    consume(b); write(0)

# a part for each instance
def clear():
    barrier(); read(0); read(1)
def math(instances=2):
    write(instance); barrier()
"""


def parse(text):
    return ast.parse(textwrap.dedent(text))


RIGHT = {
    part.split("\n", 1)[0]: parse(part.split("\n", 1)[1])
    for part in TEXT.split("\n# ")[1:]
}
