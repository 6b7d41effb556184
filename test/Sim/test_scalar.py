# RUN: %python %s
"""Instructions of one thread, against values worked from the PTX ISA."""

import re
import unittest

import ml_dtypes
import numpy as np
from simulate import run

WIDTHS = {"p": "pred", "h": "b16", "r": "b32", "d": "b64"}

# Each line has instructions, then the hexadecimal value of the register `%p`,
# `%h`, `%r` or `%d` that is named last. `r:1` is a register that holds 1.
INTEGER = """
add.s32 %r, 0x7fffffff, 1 = 80000000
add.sat.s32 %r, 0x7fffffff, 1 = 7fffffff
sub.sat.s32 %r, -0x7fffffff, 5 = 80000000
add.u16x2 %r, r:0x0001ffff, r:0x00020003 = 00030002
add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r, 5, 6 = c
add.cc.u64 %d1, 1, 1; addc.u64 %d, 5, 6 = b
sub.cc.u32 %r1, 0, 1; subc.cc.u32 %r1, 7, 7; subc.u32 %r, 9, 2 = 6
mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r, 0x10000, 0x30000, 4 = 8
mul.lo.s16 %h, -3, 5 = fff1
mul.hi.s32 %r, -2, 3 = ffffffff
mul.hi.u32 %r, -2, 3 = 2
mul.hi.u64 %d, -1, -1 = fffffffffffffffe
mul.hi.s64 %d, 0x8000000000000000, 4 = fffffffffffffffe
mul.wide.s32 %d, -2, 3 = fffffffffffffffa
mul.wide.u16 %r, 0xffff, 0xffff = fffe0001
mad.wide.u32 %d, -1, 2, 3 = 200000001
mad.hi.sat.s32 %r, 0x40000000, 8, 0x7fffffff = 7fffffff
mul24.lo.s32 %r, 0x1ffffff, 2 = fffffffe
mad24.hi.u32 %r, 0x800000, 0x100, 1 = 8001
div.s32 %r, -7, 2 = fffffffd
rem.s32 %r, -7, 2 = ffffffff
div.u64 %d, -1, 2 = 7fffffffffffffff
div.s64 %d, d:0x8000000000000000, d:-1 = 8000000000000000
rem.u16 %h, 0xffff, 10 = 5
min.s32 %r, -1, 1 = ffffffff
min.u32 %r, -1, 1 = 1
max.s64 %d, -1, 1 = 1
max.relu.s32 %r, -1, -2 = 0
min.s16x2 %r, r:0xffff0005, r:0x00010002 = ffff0002
abs.s16 %h, -5 = 5
neg.s64 %d, 1 = ffffffffffffffff
sad.s32 %r, -3, 4, 10 = 11
dp4a.s32.u32 %r, r:0xff010203, r:0xff010101, 1 = ffffff08
dp2a.hi.u32.s32 %r, r:0x00020003, r:0xff040000, 0 = a
add.u32 %r, 010, 0b11U = b
"""

BITS = """
not.b16 %h, 0xff = ff00
cnot.b32 %r, 0 = 1
xor.pred %p, p:1, p:1 = 0
not.pred %p, p:0 = 1
lop3.b32 %r, 0xf0f0, 0xcccc, 0xaaaa, 0xca = caca
shl.b32 %r, 1, 32 = 0
shl.b64 %d, 1, 63 = 8000000000000000
shr.s32 %r, -8, 99 = ffffffff
shr.u16 %h, 0x8000, 15 = 1
shf.l.wrap.b32 %r, 0x12345678, 0x9abcdef0, 36 = abcdef01
shf.r.wrap.b32 %r, 0x12345678, 0x9abcdef0, 8 = f0123456
shf.l.clamp.b32 %r, 1, 2, 40 = 1
shf.r.clamp.b32 %r, 1, 2, 40 = 2
bfe.u32 %r, 0xabcd, 4, 8 = bc
bfe.s32 %r, 0xabcd, 4, 8 = ffffffbc
bfe.s32 %r, 0x80000000, 28, 8 = fffffff8
bfe.s32 %r, -1, 3, 0 = 0
bfe.u64 %d, -1, 60, 8 = f
bfi.b32 %r, 0xff, 0x12345678, 28, 8 = f2345678
bmsk.wrap.b32 %r, 1, 2 = 6
bmsk.clamp.b32 %r, 28, 40 = f0000000
szext.wrap.s32 %r, 0x80, 8 = ffffff80
szext.clamp.u32 %r, -1, 40 = ffffffff
popc.b64 %r, -2 = 3f
clz.b32 %r, 0 = 20
clz.b64 %r, 0x100 = 37
brev.b32 %r, 6 = 60000000
bfind.u32 %r, 0 = ffffffff
bfind.s32 %r, -9 = 3
bfind.shiftamt.u64 %r, 1 = 3f
prmt.b32 %r, 0x33221180, 0x77665544, 0x8507 = ff558077
prmt.b32.f4e %r, 0x33221100, 0x77665544, 1 = 44332211
prmt.b32.b4e %r, 0x33221100, 0x77665544, 1 = 66770011
prmt.b32.rc8 %r, 0x33221100, 0, 2 = 22222222
prmt.b32.ecl %r, 0x33221100, 0, 1 = 33221111
prmt.b32.ecr %r, 0x33221100, 0, 2 = 22221100
prmt.b32.rc16 %r, 0x33221100, 0, 1 = 33223322
mov.b64 %d, {r:1, r:2} = 200000001
mov.b64 {_, _, %h, _}, d:0x4444333322221111 = 3333
"""

FLOAT = """
add.f32 %r, 1.5, -2.5e-1 = 3fa00000
add.rn.f32 %r, 1.0, 0f33800000 = 3f800000
add.rp.f32 %r, 1.0, 0f00000001 = 3f800001
sub.rz.f32 %r, 1.0, 0f00000001 = 3f7fffff
sub.rm.f32 %r, 1.0, 1.0 = 80000000
add.ftz.f32 %r, 0f00000001, 0f00000001 = 0
mul.ftz.f32 %r, 0f80800000, 0.5 = 80000000
mul.rz.f32 %r, 0f7f7fffff, 2.0 = 7f7fffff
add.sat.f32 %r, 0.75, 0.75 = 3f800000
mul.sat.f32 %r, 0f7f800000, 0.0 = 0
mul.f32 %r, 0f7f800000, 0.0 = 7fffffff
fma.rn.f32 %r, 0f3f800001, 0f3f800001, 0fbf800002 = 28800000
fma.rp.f32 %r, 0f3f800001, 0f3f800001, 0.0 = 3f800003
fma.rn.f64 %d, 0d3ff0000000000001, 0d3ff0000000000001, 0dbff0000000000002 = 3970000000000000
div.rn.f32 %r, 1.0, 3.0 = 3eaaaaab
div.rz.f32 %r, 1.0, 3.0 = 3eaaaaaa
div.rp.f64 %d, 1.0, 3.0 = 3fd5555555555556
div.approx.f32 %r, 0f7f000000, 0f7f000000 = 0
rcp.rm.f32 %r, 3.0 = 3eaaaaaa
sqrt.rn.f32 %r, 2.0 = 3fb504f3
sqrt.rp.f32 %r, 2.0 = 3fb504f4
sqrt.rp.f32 %r, 4.0 = 40000000
sqrt.rz.f64 %d, 2.0 = 3ff6a09e667f3bcc
rcp.approx.ftz.f32 %r, 4.0 = 3e800000
sqrt.approx.f32 %r, 4.0 = 40000000
tanh.approx.f32 %r, 20.0 = 3f800000
rsqrt.approx.f32 %r, 4.0 = 3f000000
lg2.approx.f32 %r, 8.0 = 40400000
ex2.approx.f32 %r, -130.0 = 80000
ex2.approx.ftz.f32 %r, -130.0 = 0
ex2.approx.f16x2 %r, r:0xbc004200 = 38004800
tanh.approx.bf16 %h, h:0xff80 = bf80
sin.approx.f32 %r, 0f3fc90fdb = 3f800000
cos.approx.f32 %r, 0f40490fdb = bf800000
min.f32 %r, 0.0, -0.0 = 80000000
max.f32 %r, -0.0, 0.0 = 0
max.f32 %r, 0f7fc00000, -1.0 = bf800000
max.NaN.f32 %r, 0f7fc00000, -1.0 = 7fffffff
min.xorsign.abs.f32 %r, -3.0, 2.0 = c0000000
max.abs.f32 %r, 1.0, 2.0, -3.0 = 40400000
max.f16x2 %r, r:0x3c00c000, r:0x4000bc00 = 4000bc00
neg.bf16x2 %r, r:0x3f808000 = bf800000
abs.f64 %d, -2.0 = 4000000000000000
copysign.f32 %r, -1.0, 2.0 = c0000000
fma.rn.relu.f16 %h, h:0x3c00, h:0xc000, h:0x3c00 = 0
fma.rn.f16 %h, h:0x3c01, h:0x3c01, h:0xbc02 = 10
fma.rn.bf16 %h, h:0x3f88, h:0x3f88, h:0x0080 = 3f91
add.rn.f32x2 %d, d:0x3f80000040000000, d:0x4000000040000000 = 4040000040800000
add.f32.f16 %r, h:0x3c00, r:0x40000000 = 40400000
fma.rn.f32.bf16 %r, h:0x4000, h:0x4040, r:0x3f800000 = 40e00000
testp.subnormal.f32 %p, 0f00000001 = 1
testp.finite.f64 %p, 0d7ff0000000000000 = 0
"""

COMPARISON = """
setp.lt.s32 %p, -1, 0 = 1
setp.lo.u32 %p, -1, 0 = 0
setp.ge.u64 %p, -1, 0 = 1
setp.ne.f32 %p, 0f7fc00000, 1.0 = 0
setp.neu.f32 %p, 0f7fc00000, 1.0 = 1
setp.nan.f64 %p, 1.0, 1.0 = 0
setp.eq.ftz.f32 %p, 0f00000001, -0.0 = 1
setp.eq.s32 %p1|%p, 1, 2 = 1
setp.eq.and.s32 %p, 1, 1, !p:1 = 0
setp.eq.or.s32 %p, 1, 2, p:1 = 1
setp.eq.xor.s32 %p1|%p, 1, 1, p:1 = 1
setp.gt.f16x2 %p1|%p, r:0x40003c00, r:0x3c004000 = 1
set.lt.u32.s32 %r, 1, 2 = ffffffff
set.gt.f32.f32 %r, 2.0, 1.0 = 3f800000
set.gt.f16x2.f16x2 %r, r:0x40003c00, r:0x3c004000 = 3c000000
set.lt.u32.bf16x2 %r, r:0x40003f80, r:0x3f804000 = ffff
selp.b64 %d, 1, 2, p:0 = 2
slct.b32.f32 %r, 1, 2, -0.0 = 1
slct.b32.s32 %r, 1, 2, -1 = 2
"""

CONVERSION = """
cvt.s64.s8 %d, h:0x180 = ffffffffffffff80
cvt.u32.s16 %r, h:0x8000 = ffff8000
cvt.s8.u32 %r, r:0x1ff = ffffffff
cvt.sat.u8.s32 %r, r:-1 = 0
cvt.sat.s16.u64 %h, d:-1 = 7fff
cvt.rn.f32.s32 %r, r:0x1000001 = 4b800000
cvt.rp.f32.s32 %r, r:0x1000001 = 4b800001
cvt.rm.f32.s32 %r, r:-0x1000001 = cb800001
cvt.rz.f64.u64 %d, d:-1 = 43efffffffffffff
cvt.rn.f16.u32 %h, r:70000 = 7c00
cvt.rni.s32.f32 %r, 2.5 = 2
cvt.rzi.s32.f32 %r, -2.9 = fffffffe
cvt.rmi.s32.f32 %r, -2.1 = fffffffd
cvt.rpi.u16.f32 %h, 1e9 = ffff
cvt.rzi.u32.f32 %r, -5.0 = 0
cvt.rzi.s32.f32 %r, 0fff800000 = 80000000
cvt.rzi.s32.f32 %r, 0f7fc00000 = 0
cvt.rzi.s64.f32 %d, 0f7fc00000 = 8000000000000000
cvt.rpi.ftz.s32.f32 %r, 0f00000001 = 0
cvt.rni.f32.f32 %r, -0.5 = 80000000
cvt.rmi.f64.f64 %d, -0.5 = bff0000000000000
cvt.sat.f32.f32 %r, 1.5 = 3f800000
cvt.rz.f32.f64 %r, 0d3ff000001fffffff = 3f800000
cvt.rz.f16.f32 %h, 1e9 = 7bff
cvt.rm.f16.f32 %h, -1.0001 = bc01
cvt.rp.bf16.f32 %h, 1.0001 = 3f81
cvt.rn.satfinite.f16.f32 %h, 0f7f800000 = 7bff
cvt.rn.relu.f16x2.f32 %r, 2.0, -1.0 = 40000000
cvt.rn.bf16x2.f32 %r, 1.0, 0f7fc00000 = 3f807fff
cvt.f32.bf16 %r, h:0xc040 = c0400000
cvt.rn.bf16.f16 %h, h:0x3c0c = 3f82
cvt.rp.f16.f32 %h, 1e-30 = 1
cvt.rm.f16.f32 %h, 1e9 = 7bff
cvt.rz.bf16.f32 %h, 0fbf80ffff = bf80
cvt.rm.bf16.f32 %h, 0fbf800001 = bf81
cvt.rn.f16.f64 %h, 0d3ff0020000000001 = 3c01
cvt.rn.bf16.f64 %h, 0d3ff0100000000001 = 3f81
cvt.rp.f32.f64 %r, 0d3ff0000000000001 = 3f800001
cvt.rm.f32.f64 %r, 0d8000000000000001 = 80000001
cvt.rp.bf16.f16 %h, h:0x3c01 = 3f81
cvt.rz.f16.bf16 %h, h:0x7f00 = 7bff
cvt.rn.f16x2.e5m2x2 %r, h:0x7c01 = 7c000100
cvt.rna.tf32.f32 %r, 0f3f801000 = 3f802000
cvt.rn.tf32.f32 %r, 0f3f801000 = 3f800000
cvt.rn.satfinite.e4m3x2.f32 %h, 1.0625001, -1e9 = 39fe
cvt.rn.satfinite.e5m2x2.f32 %h, 0f7f800000, 0f7fc00000 = 7b7f
cvt.rn.satfinite.e5m2x2.f16x2 %h, r:0x3c80c000 = 3cc0
cvt.rn.f16x2.e4m3x2 %r, h:0x7e01 = 5f001800
cvt.pack.sat.s16.s32 %r, r:-70000, r:5 = 80000005
cvt.pack.sat.u8.s32.b32 %r, r:300, r:-1, r:0x1234 = 1234ff00
"""

MEMORY = """
st.shared.b32 [smem], 0x80ff; ld.shared.s8 %r, [smem+1] = ffffff80
st.shared.v2.b16 [smem+4], {h:1, h:2}; ld.shared.b32 %r, [%smem+4] = 20001
cvta.shared.u64 %d1, smem; st.b32 [%d1+8], 7; ld.shared.b32 %r, [smem+8] = 7
cvta.shared.u64 %d1, smem+16; cvta.to.shared.u64 %d1, %d1; ld.shared.b32 %r, [%d1+-8] = 7
cvta.shared.u64 %d1, smem; isspacep.shared %p, %d1 = 1
isspacep.shared %p, %out = 0
.local .align 8 .b8 stack[16]; st.local.b64 [stack+8], 9; cvta.local.u64 %d1, stack; ld.b64 %d, [%d1+8] = 9
.shared .b32 fixed[2]; st.shared.b32 [fixed], 3; st.shared.b32 [smem], 4; ld.shared.b32 %r, [fixed] = 3
ld.global.nc.L1::no_allocate.b32 %r, [table+4] = 6
ld.global.b32 %r, [table+8] = 0
createpolicy.fractional.L2::evict_last.b64 %d1, 1.0; ld.global.L2::cache_hint.b32 %r, [table], %d1 = 5
ld.const.f32 %r, [half] = 3f000000
mov.b32 %r, %r299 = 7fff7fff
st.shared.b32 [smem], 5; atom.shared.add.u32 %r, [smem], 2 = 5
atom.shared.inc.u32 %r1, [smem], 7; ld.shared.b32 %r, [smem] = 0
red.shared.dec.u32 [smem], 9; atom.shared.exch.b32 %r, [smem], 1 = 9
red.shared.min.s32 [smem], -4; atom.shared.cas.b32 %r, [smem], 0, 8 = fffffffc
atom.shared.cas.b32 %r1, [smem], -4, 8; red.shared.xor.b32 [smem], 3; ld.volatile.shared.b32 %r, [smem] = b
st.shared.b32 [smem], 0x3c004000; red.shared.add.noftz.f16x2 [smem], r:0x3c003c00; ld.shared.b32 %r, [smem] = 40004200
st.shared.b32 [smem], 1; red.shared.add.f32 [smem], 0f00000001; ld.shared.b32 %r, [smem] = 2
st.global.b64 [table], 0xffffffff; red.release.gpu.global.add.u64 [table], 1; atom.acquire.gpu.global.exch.b64 %d, [table], 3 = 100000000
red.relaxed.gpu.global.max.u64 [table], -2; red.global.min.s64 [table], 1; atom.acq_rel.gpu.global.cas.b64 %d, [table], -2, 6 = fffffffffffffffe
red.global.or.b64 [table], 9; atom.relaxed.gpu.global.and.b64 %d1, [table], 0x1c; ld.acquire.gpu.global.b64 %d, [table] = c
atom.acq_rel.gpu.global.cas.b16 %h1, [table+2], 0, 0x4000; atom.global.cas.b16 %h1, [table], 1, 2; ld.global.b32 %r, [table] = 4000000c
atom.relaxed.gpu.global.add.noftz.f16 %h1, [table+2], h:0x3c00; red.global.add.noftz.bf16 [table], h:1; ld.global.b32 %r, [table] = 4200000d
st.global.f64 [table], 1.5; atom.acq_rel.gpu.global.add.f64 %d1, [table], 0.5; ld.global.b64 %d, [table] = 4000000000000000
st.global.b32 [table], 1; red.global.add.f32 [table], 0f00000001; ld.global.b32 %r, [table] = 0
st.global.b64 [table], 0; red.global.add.v2.f32 [table], {r:0x3f800000, r:0x40000000}; ld.global.b64 %d, [table] = 400000003f800000
fence.sc.gpu; membar.gl; fence.proxy.async; nanosleep.u32 1; prefetch.global.L2 [%out]; mov.u32 %r, %dynamic_smem_size = 400
"""
MEMORY_DECLARATIONS = ".global .align 8 .b32 table[4] = {5, 6}; .const .f32 half = 0.5;"


def expand(instructions, index):
    """Returns PTX that stores the result of a table's line to `out[index]`."""
    lines = []

    def hold(match):
        name = f"held{len(lines)}"
        width = WIDTHS[match[1]]
        lines.append(f".reg .{width} {name}; mov.{width} {name}, {match[2]};")
        return name

    text = re.sub(r"\b([phrd]):(-?\w+)", hold, instructions)
    kind = re.findall(r"%([phrd])\b", text)[-1]
    lines.append(re.sub(r"(%[phrd])\b", r"\g<1>0", text) + ";")
    if kind == "p":
        lines.append("selp.b32 %r0, 1, 0, %p0;")
        kind = "r"
    lines.append(f"st.global.{WIDTHS[kind]} [%out+{8 * index}], %{kind}0;")
    return "{" + "\n".join(lines) + "}"


class TableTest(unittest.TestCase):
    def check(self, table, declarations="", **arguments):
        rows = [line.split(" = ") for line in table.strip().splitlines()]
        body = "\n".join(expand(text, i) for i, (text, _) in enumerate(rows))
        buffers = {"out": np.zeros(len(rows), np.uint64)}
        out = run(
            body,
            buffers,
            threads=1,
            arch="sm_120a",
            declarations=declarations,
            **arguments,
        )
        for (text, want), got in zip(rows, out["out"], strict=True):
            with self.subTest(text):
                self.assertEqual(f"{got:x}", f"{int(want, 16):x}")

    def test_integer(self):
        self.check(INTEGER)

    def test_bits(self):
        self.check(BITS)

    def test_float(self):
        self.check(FLOAT)

    def test_comparison(self):
        self.check(COMPARISON)

    def test_conversion(self):
        self.check(CONVERSION)

    def test_memory(self):
        self.check(MEMORY, MEMORY_DECLARATIONS)
        self.check("ld.shared.b32 %r, [smem+512] = 7fff7fff", sanitize=False)


class RandomBitsTest(unittest.TestCase):
    def test_packed_arithmetic_matches_numpy(self):
        bits = np.random.default_rng(0).integers(0, 1 << 16, (1024, 2, 2), np.uint16)
        operations = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
        for name, dtype in {"f16x2": np.float16, "bf16x2": ml_dtypes.bfloat16}.items():
            body = "ld.global.v2.b32 {%r1, %r2}, [%x_t];" + "".join(
                f"{operation}.rn.{name} %r0, %r1, %r2; st.global.b32 [%y_t+{4 * i}], %r0;"
                for i, operation in enumerate(operations)
            )
            x = bits.view(dtype)
            y = run(body, {"x": x, "y": np.zeros((1024, 3, 2), dtype)}, threads=1024)[
                "y"
            ]
            with np.errstate(all="ignore"):
                want = np.stack([f(x[:, 0], x[:, 1]) for f in operations.values()], 1)
            np.testing.assert_array_equal(y.astype(np.float32), want.astype(np.float32))

    def test_narrowing_matches_numpy(self):
        rng = np.random.default_rng(0)
        x = rng.integers(0, 1 << 32, (1024, 16), np.uint32)
        # Half of the values are ties or exact, and half lie near f16's range.
        x[::2] &= 0xFFFFF000
        x[:, ::2] = x[:, ::2] & 0x807FFFFF | rng.integers(100, 145, (1024, 8)) << 23
        for name, dtype in {"f16": np.float16, "bf16": ml_dtypes.bfloat16}.items():
            body = "".join(
                f"""ld.global.b32 %r0, [%x_t+{4 * i}]; cvt.rn.{name}.f32 %h0, %r0;
                st.global.b16 [%y_t+{2 * i}], %h0;"""
                for i in range(16)
            )
            y = run(body, {"x": x, "y": np.zeros(x.shape, dtype)}, threads=1024)["y"]
            with np.errstate(all="ignore"):
                want = x.view(np.float32).astype(dtype).astype(np.float32)
            np.testing.assert_array_equal(y.astype(np.float32), want)


if __name__ == "__main__":
    unittest.main()
