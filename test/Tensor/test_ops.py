# RUN: %python %s
"""Each kind of op that a tensor program may hold, against NumPy."""

import unittest

import numpy as np
from programs import ProgramTest, emit, run, spell

M = "tensor<?x?xf32>"


def function(parameters, results, body):
    return f"""
        func.func @f({parameters}) -> ({results}) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %zero = arith.constant 0.0 : f32
          {body}
          return %y : {results}
        }}"""


def generic(einsum, ins, out, body, results="%y", init="%init"):
    """`einsum` is such as "i,k k,j i,j". Loops that the output lacks are reduced."""
    operands = einsum.split()
    loops = sorted({c for c in einsum if c.isalpha()})
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({each.strip('.')})>" for each in operands
    )
    kinds = ", ".join(
        '"parallel"' if c in operands[-1] else '"reduction"' for c in loops
    )
    return f"""{results} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
        ins({ins}) outs({init} : {out}) {{ {body} }} -> {f"({out})" if "," in out else out}"""


MULTIPLY_ADD = """^b(%p: f32, %q: f32, %s: f32):
    %m = arith.mulf %p, %q : f32
    %n = arith.addf %s, %m : f32
    linalg.yield %n : f32"""


class ProductTest(ProgramTest):
    def test_types(self):
        for narrow, wide, dtype, sums in [
            ("f16", "f32", np.float16, np.float32),
            ("f16", "f16", np.float16, np.float16),
            ("bf16", "f32", np.float32, np.float32),
            ("i8", "i32", np.int8, np.int32),
            ("f32", "f32", np.float32, np.float32),
            ("f64", "f64", np.float64, np.float64),
            ("i32", "i32", np.int32, np.int32),
        ]:
            with self.subTest(narrow):
                x, y = spell("??", narrow), spell("??", wide)
                source = function(
                    f"%a: {x}, %b: {x}, %c: {y}",
                    y,
                    f"%y = linalg.matmul ins(%a, %b : {x}, {x}) outs(%c : {y}) -> {y}",
                )
                a, b = (self.integers(*s, dtype=dtype) for s in [(70, 48), (48, 80)])
                c = self.integers(70, 80, dtype=sums)
                self.check(source, [a, b, c], a.astype(float) @ b + c)

    def test_contractions(self):
        sizes = {"b": 2, "i": 19, "j": 24, "k": 40, "l": 3}
        for einsum in [
            "k,i j,k j,i",
            "b,i,k k,j b,i,j",
            "i,b,k b,k,j i,b,j",
            "i,l,k l,k,j i,j",
            "i,k k i",
            "k k .",
            "i j i,j",
        ]:
            with self.subTest(einsum):
                letters = [each.strip(".").replace(",", "") for each in einsum.split()]
                a, b, c = (self.integers(*map(sizes.get, each)) for each in letters)
                x, y, z = (spell(each.shape) for each in (a, b, c))
                body = generic(einsum, f"%a, %b : {x}, {y}", z, MULTIPLY_ADD)
                source = function(f"%a: {x}, %b: {y}, %init: {z}", z, body)
                wanted = np.einsum("{},{}->{}".format(*letters), a, b) + c
                self.check(source, [a, b, c], wanted)

    def test_convolution(self):
        x, w, y = spell([1, 9, 10, 5]), spell([3, 3, 5, 7]), spell([1, 7, 8, 7])
        body = f"%y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : {x}, {w}) outs(%o : {y}) -> {y}"
        image, filters = self.integers(1, 9, 10, 5), self.integers(3, 3, 5, 7)
        start = self.integers(1, 7, 8, 7)
        windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (1, 2))
        wanted = np.einsum("nhwcrs,rscf->nhwf", windows, filters) + start
        source = function(f"%x: {x}, %w: {w}, %o: {y}", y, body)
        self.check(source, [image, filters, start], wanted)

    def test_empty_operands(self):
        body = f"%y = linalg.matmul ins(%a, %b : {M}, {M}) outs(%c : {M}) -> {M}"
        source = function(f"%a: {M}, %b: {M}, %c: {M}", M, body)
        for m, n, k in (0, 4, 4), (4, 4, 0):
            c = self.integers(m, n)
            self.check(source, [self.integers(m, k), self.integers(k, n), c], c)


class StructuredTest(ProgramTest):
    def test_transpose_and_broadcast(self):
        x, t, y = spell([5, 70, 33]), spell([33, 5, 70]), spell([33, 2, 5, 70])
        body = f"""
            %e = tensor.empty() : {t}
            %t = linalg.transpose ins(%x : {x}) outs(%e : {t}) permutation = [2, 0, 1]
            %f = tensor.empty() : {y}
            %y = linalg.broadcast ins(%t : {t}) outs(%f : {y}) dimensions = [1]"""
        a = self.integers(5, 70, 33)
        wanted = np.stack([a.transpose(2, 0, 1)] * 2, axis=1)
        self.check(function(f"%x: {x}", y, body), [a], wanted, kernels=1)

    def test_reduce(self):
        a = self.integers(3, 37, 1100)
        for op, ufunc in ("addf", np.add), ("maximumf", np.maximum):
            for dims in [0], [1], [2], [0, 2], [0, 1, 2]:
                with self.subTest(op=op, dims=dims):
                    total = ufunc.reduce(a, tuple(dims))
                    start = self.integers(*total.shape)
                    x, y = spell("???"), spell("?" * total.ndim)
                    body = f"""%y = linalg.reduce {{ arith.{op} }} ins(%x : {x})
                               outs(%o : {y}) dimensions = {dims}"""
                    source = function(f"%x: {x}, %o: {y}", y, body)
                    self.check(source, [a, start], ufunc(total, start))

    def test_softmax(self):
        a = self.random.normal(size=(9, 1300)).astype(np.float32)
        for dim in 0, 1:
            body = f"%y = linalg.softmax dimension({dim}) ins(%x : {M}) outs(%x : {M}) -> {M}"
            wanted = np.exp(a) / np.exp(a).sum(dim, keepdims=True)
            source = function(f"%x: {M}", M, body)
            self.check(source, [a], wanted, kernels=1, tolerance=1e-6)

    def test_argmax(self):
        x, both = spell([6, 50]), f"{spell([6])}, {spell([6], 'i32')}"
        step = """^b(%e: f32, %best: f32, %at: i32):
            %j = linalg.index 1 : index
            %here = arith.index_cast %j : index to i32
            %wins = arith.cmpf ogt, %e, %best : f32
            %v = arith.select %wins, %e, %best : f32
            %w = arith.select %wins, %here, %at : i32
            linalg.yield %v, %w : f32, i32"""
        body = f"""
            %low = arith.constant dense<-9.0> : {spell([6])}
            %none = arith.constant dense<0> : {spell([6], "i32")}
            {generic("i,j i i", f"%x : {x}", both, step, "%r, %y", "%low, %none")}"""
        a = self.integers(6, 50)
        self.check(function(f"%x: {x}", spell([6], "i32"), body), [a], a.argmax(1))

    def test_lookup_and_constants(self):
        table = self.integers(7, 20)
        t, n, y = spell([7, 20]), spell([33], "i32"), spell([33, 20])
        step = f"""^b(%row: i32, %unused: f32):
            %i = arith.index_cast %row : i32 to index
            %j = linalg.index 1 : index
            %e = tensor.extract %table[%i, %j] : {t}
            linalg.yield %e : f32"""
        body = f"""
            %table = arith.constant dense<{table.tolist()}> : {t}
            %init = tensor.empty() : {y}
            {generic("i i,j", f"%rows : {n}", y, step)}"""
        rows = self.random.integers(0, 7, 33, np.int32)
        self.check(function(f"%rows: {n}", y, body), [rows], table[rows])

    def test_masks_and_scalars(self):
        body = f"""
            %rows = tensor.dim %x, %c0 : {M}
            %columns = tensor.dim %x, %c1 : {M}
            %root = math.sqrt %limit : f32
            %limits = tensor.splat %root[%rows, %columns] : {M}
            %above = arith.cmpf ogt, %x, %limits : {M}
            %y = arith.select %above, %x, %limits : {spell("??", "i1")}, {M}"""
        a = self.integers(13, 300)
        source = function(f"%x: {M}, %limit: f32", M, body)
        self.check(source, [a, 4], np.maximum(a, 2), kernels=1)


class ShapeTest(ProgramTest):
    def test_pad(self):
        a = self.integers(5, 37)
        for low, value in ([0, 0], 0), ([2, 1], 0), ([0, 3], 7):
            body = f"""
                %value = arith.constant {value}.0 : f32
                %y = tensor.pad %x low{low} high[%n, 4] {{
                ^b(%i: index, %j: index):
                  tensor.yield %value : f32
                }} : {M} to {M}"""
            wanted = np.pad(a, [(low[0], 3), (low[1], 4)], constant_values=value)
            self.check(function(f"%x: {M}, %n: index", M, body), [a, 3], wanted)

    def test_reshapes_of_a_slice(self):
        x, s, flat, y = spell([6, 20]), spell([6, 10]), spell([60]), spell([4, 15])
        ops = f"""
            %s = tensor.extract_slice %x[0, 3] [6, 10] [1, 1] : {x} to {s}
            %f = tensor.collapse_shape %s [[0, 1]] : {s} into {flat}
            %n = arith.negf %f : {flat}
            %e = tensor.expand_shape %n [[0, 1]] output_shape [4, 15] : {flat} into {y}
            %r = arith.addf %e, %e : {y}"""
        a = self.integers(6, 20)
        for body in (
            ops.replace("%r", "%y"),
            f"%y = tile.scope -> {y} {{ {ops} tile.yield %r : {y} }}",
        ):
            self.check(
                function(f"%x: {x}", y, body), [a], -2 * a[:, 3:13].reshape(4, 15)
            )

    def test_concat(self):
        body = f"%y = tensor.concat dim(1) %a, %b : ({M}, {M}) -> {M}"
        a, b = self.integers(4, 9), self.integers(4, 70)
        self.check(function(f"%a: {M}, %b: {M}", M, body), [a, b], np.hstack([a, b]))

    def test_an_argument_as_the_result(self):
        a = self.integers(3, 5)
        for writable in "true", "false":
            source = function(f"%y: {M} {{bufferization.writable = {writable}}}", M, "")
            self.check(source, [a], a)

    def test_a_shift_within_one_tensor(self):
        x, s = spell([5000]), spell([4999])
        body = f"""
            %s = tensor.extract_slice %x[0] [4999] [1] : {x} to {s}
            %y = tensor.insert_slice %s into %x[1] [4999] [1] : {s} into {x}"""
        a = self.integers(5000)
        source = function(f"%x: {x} {{bufferization.writable = true}}", x, body)
        self.check(source, [a], np.r_[a[:1], a[:-1]])


class ControlTest(ProgramTest):
    def test_a_grid_with_a_loop_over_depth(self):
        h = spell("??", "f16")
        body = f"""
            %c32 = arith.constant 32 : index
            %m = tensor.dim %c, %c0 : {M}
            %n = tensor.dim %c, %c1 : {M}
            %k = tensor.dim %a, %c1 : {h}
            %y = scf.forall (%i, %j) = (0, 0) to (%m, %n) step (64, 64)
                shared_outs(%o = %c) -> {M} {{
              %h = affine.min affine_map<(i)[n] -> (n - i, 64)>(%i)[%m]
              %w = affine.min affine_map<(i)[n] -> (n - i, 64)>(%j)[%n]
              %start = tensor.extract_slice %o[%i, %j] [%h, %w] [1, 1] : {M} to {M}
              %sum = scf.for %l = %c0 to %k step %c32 iter_args(%s = %start) -> {M} {{
                %d = affine.min affine_map<(i)[n] -> (n - i, 32)>(%l)[%k]
                %p = tensor.extract_slice %a[%i, %l] [%h, %d] [1, 1] : {h} to {h}
                %q = tensor.extract_slice %b[%l, %j] [%d, %w] [1, 1] : {h} to {h}
                %t = linalg.matmul ins(%p, %q : {h}, {h}) outs(%s : {M}) -> {M}
                scf.yield %t : {M}
              }}
              scf.forall.in_parallel {{
                tensor.parallel_insert_slice %sum into %o[%i, %j] [%h, %w] [1, 1] : {M} into {M}
              }}
            }}"""
        parameters = f"%a: {h}, %b: {h}, %c: {M} {{bufferization.writable = true}}"
        a, b = (self.integers(*s, dtype=np.float16) for s in [(100, 72), (72, 136)])
        c = self.integers(100, 136)
        source = function(parameters, M, body)
        self.check(source, [a, b, c], a.astype(float) @ b + c, kernels=1)

    def test_a_grid_with_a_temporary(self):
        x, t = spell([3, 16, 16]), spell([16, 16])
        body = f"""
            %e = tensor.empty() : {x}
            %y = scf.forall (%i) in (3) shared_outs(%o = %e) -> {x} {{
              %p = tensor.extract_slice %x[%i, 0, 0] [1, 16, 16] [1, 1, 1] : {x} to {t}
              %z = arith.constant dense<0.0> : {t}
              %q = linalg.matmul ins(%p, %p : {t}, {t}) outs(%z : {t}) -> {t}
              %r = linalg.matmul ins(%q, %p : {t}, {t}) outs(%z : {t}) -> {t}
              scf.forall.in_parallel {{
                tensor.parallel_insert_slice %r into %o[%i, 0, 0] [1, 16, 16] [1, 1, 1] : {t} into {x}
              }}
            }}"""
        a = self.integers(3, 16, 16)
        self.check(function(f"%x: {x}", x, body), [a], a @ a @ a, kernels=1)

    def test_a_block_keeps_one_unit_dimension_and_drops_another(self):
        x, t = spell("????"), spell([1, 2, 3])
        where = "[%i, 0, 1, 1] [1, 2, 1, 3] [1, 2, 1, 1]"
        body = f"""
            %y = scf.forall (%i) in (3) shared_outs(%o = %to) -> {x} {{
              %p = tensor.extract_slice %x{where} : {x} to {t}
              %q = arith.negf %p : {t}
              scf.forall.in_parallel {{
                tensor.parallel_insert_slice %q into %o{where} : {t} into {x}
              }}
            }}"""
        a, to = self.integers(3, 4, 2, 5), self.integers(3, 3, 3, 4)
        wanted = to.copy()
        wanted[:, :3:2, 1, 1:4] = -a[:, :3:2, 1, 1:4]
        self.check(function(f"%x: {x}, %to: {x}", x, body), [a, to], wanted)

    def test_results_take_their_places_at_once(self):
        t = spell([16, 16])
        add = f"linalg.add ins(%a, %b : {t}, {t}) outs(%a : {t}) -> {t}"
        swap = f"""%s:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> ({t}, {t}) {{
              scf.yield %q, %p : {t}, {t}
            }}"""
        a, b = self.integers(16, 16), self.integers(16, 16)
        for ops, wanted in [
            (f"%s = {add} tile.yield %s, %a", (a + b, a)),
            ("tile.yield %b, %a", (b, a)),
            (f"{swap} tile.yield %s#0, %s#1", (b, a)),
        ]:
            for attribute in "", "{bufferization.writable = true}":
                body = f"%y:2 = tile.scope -> {t}, {t} {{ {ops} : {t}, {t} }}"
                parameters = f"%a: {t} {attribute}, %b: {t} {attribute}, %n: index"
                source = function(parameters, f"{t}, {t}", body)
                source = source.replace("return %y", "return %y#0, %y#1")
                self.check(source, [a, b, 3], *wanted)

    def test_a_read_stays_before_a_write(self):
        t, m = spell([16, 16]), "memref<16x16xf32>"
        body = f"""
            %t = bufferization.to_tensor %a restrict : {m} to {t}
            %s = arith.addf %b, %t : {t}
            linalg.fill ins(%zero : f32) outs(%a : {m})
            %y = arith.mulf %s, %s : {t}"""
        a, b = self.integers(16, 16), self.integers(16, 16)
        self.check(function(f"%a: {m}, %b: {t}", t, body), [a, b], (a + b) ** 2)

    def test_an_element_and_a_mask_are_read_before_a_write(self):
        t, m = spell([16, 16]), "memref<16x16xf32>"
        body = f"""
            %t = bufferization.to_tensor %a restrict : {m} to {t}
            %i = arith.constant 3 : index
            %element = tensor.extract %t[%i, %i] : {t}
            %mask = arith.cmpf olt, %t, %b : {t}
            linalg.fill ins(%zero : f32) outs(%a : {m})
            %splat = tensor.splat %element : {t}
            %y = arith.select %mask, %splat, %b : tensor<16x16xi1>, {t}"""
        a, b = (
            self.integers(16, 16) + 10 * np.eye(16, dtype=np.float32),
            self.integers(16, 16),
        )
        self.check(
            function(f"%a: {m}, %b: {t}", t, body), [a, b], np.where(a < b, a[3, 3], b)
        )

    def test_a_scope_accumulates_in_its_slice(self):
        x, t, where = spell([16, 16]), spell([4, 16]), "[%i, 0] [4, 16] [1, 1]"
        a, b = self.integers(16, 16), self.integers(16, 16)
        for start, wanted in ("%zeros", b @ b), ("%old", a + b @ b):
            body = f"""
                %c4 = arith.constant 4 : index
                %c16 = arith.constant 16 : index
                %zeros = arith.constant dense<0.0> : {t}
                %y = scf.for %i = %c0 to %c16 step %c4 iter_args(%o = %a) -> {x} {{
                  %s = tile.scope -> {t} {{
                    %old = tensor.extract_slice %o{where} : {x} to {t}
                    %rows = tensor.extract_slice %b{where} : {x} to {t}
                    %m = linalg.matmul ins(%rows, %b : {t}, {x}) outs({start} : {t}) -> {t}
                    tile.yield %m : {t}
                  }}
                  %next = tensor.insert_slice %s into %o{where} : {t} into {x}
                  scf.yield %next : {x}
                }}"""
            parameters = f"%a: {x} {{bufferization.writable = true}}, %b: {x}"
            source = function(parameters, x, body)
            self.assertNotIn("memref.alloc", emit(source, "tile"))
            self.check(source, [a, b], wanted, kernels=1)

    def test_a_loop_in_a_scope_that_moves_elements(self):
        t = spell([40, 40])
        body = f"""
            %y = tile.scope -> {t} {{
              %r = scf.for %i = %c0 to %n step %c1 iter_args(%p = %x) -> {t} {{
                %e = tensor.empty() : {t}
                %u = linalg.transpose ins(%p : {t}) outs(%e : {t}) permutation = [1, 0]
                %v = arith.subf %u, %x : {t}
                scf.yield %v : {t}
              }}
              tile.yield %r : {t}
            }}"""
        a = self.integers(40, 40)
        wanted = ((a.T - a).T - a).T - a
        self.check(function(f"%x: {t}, %n: index", t, body), [a, 3], wanted)

    def test_an_update_of_a_slice_needs_no_memory(self):
        x, s = spell([9, 50]), spell([4, 20])
        body = f"""
            %old = tensor.extract_slice %x[1, 5] [4, 20] [2, 1] : {x} to {s}
            %new = arith.subf %a, %old : {s}
            %y = tensor.insert_slice %new into %x[1, 5] [4, 20] [2, 1] : {s} into {x}"""
        source = function(
            f"%a: {s}, %x: {x} {{bufferization.writable = true}}", x, body
        )
        self.assertNotIn("memref.alloc", emit(source, "tile"))
        a, whole = self.integers(4, 20), self.integers(9, 50)
        wanted = whole.copy()
        wanted[1::2, 5:25] = a - whole[1::2, 5:25]
        self.check(source, [a, whole], wanted, kernels=1)

    def test_host_loops_and_branches(self):
        t = spell([8, 8])
        body = f"""
            %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> ({t}, {t}) {{
              %odd = arith.index_cast %i : index to i1
              %s = scf.if %odd -> {t} {{
                %e = tensor.empty() : {t}
                %u = linalg.transpose ins(%p : {t}) outs(%e : {t}) permutation = [1, 0]
                scf.yield %u : {t}
              }} else {{
                %u = arith.addf %p, %q : {t}
                scf.yield %u : {t}
              }}
              scf.yield %q, %s : {t}, {t}
            }}
            %y = arith.subf %r#0, %r#1 : {t}"""
        source = function(f"%a: {t}, %b: {t}, %n: index", t, body)
        a, b = self.integers(8, 8), self.integers(8, 8)
        for trips in 0, 5:
            p, q = a, b
            for i in range(trips):
                p, q = q, p.T if i % 2 else p + q
            self.check(source, [a, b, trips], p - q)

    def test_memrefs(self):
        m = "memref<?x?xf32, strided<[?, 1]>>"
        source = f"""
            func.func @f(%a: {m}, %b: {m}, %c: {m}) {{
              %zero = arith.constant 0.0 : f32
              linalg.fill ins(%zero : f32) outs(%c : {m})
              linalg.matmul ins(%a, %b : {m}, {m}) outs(%c : {m})
              linalg.add ins(%c, %c : {m}, {m}) outs(%c : {m})
              return
            }}"""
        a, b = self.integers(20, 30), self.integers(30, 10)
        self.assertNotIn("memref.alloc", emit(source, "tile"))
        done = run(source, a, b, "20x16xf32[:, 2:12]")
        np.testing.assert_array_equal(done.arguments[2], 2 * a @ b)

    def test_launches_with_different_strides(self):
        source = """
            tile.kernel @twice(%x: memref<4x8xf32, strided<[?, 1], offset: ?>>) {
              %c0 = arith.constant 0 : index
              %tiles = tile.partition %x : !tile.partition<4x8, memref<4x8xf32, strided<[?, 1], offset: ?>>>
              %t = tile.load %tiles[%c0, %c0] : !tile.partition<4x8, memref<4x8xf32, strided<[?, 1], offset: ?>>>
              %u = arith.addf %t, %t : tensor<4x8xf32>
              tile.store %u, %tiles[%c0, %c0] : !tile.partition<4x8, memref<4x8xf32, strided<[?, 1], offset: ?>>>
            }
            func.func @f(%x: memref<12x16xf32>) {
              %c1 = arith.constant 1 : index
              %a = memref.subview %x[0, 8] [4, 8] [1, 1] : memref<12x16xf32> to memref<4x8xf32, strided<[16, 1], offset: 8>>
              %b = memref.subview %x[4, 0] [4, 8] [2, 1] : memref<12x16xf32> to memref<4x8xf32, strided<[32, 1], offset: 64>>
              tile.launch @twice(%a) grid(%c1) : memref<4x8xf32, strided<[16, 1], offset: 8>>
              tile.launch @twice(%b) grid(%c1) : memref<4x8xf32, strided<[32, 1], offset: 64>>
              return
            }"""
        a = self.integers(12, 16)
        wanted = a.copy()
        wanted[:4, 8:] *= 2
        wanted[4::2, :8] *= 2
        np.testing.assert_array_equal(run(source, a).arguments[0], wanted)


if __name__ == "__main__":
    unittest.main()
