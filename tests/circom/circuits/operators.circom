pragma circom 2.0.0;

// Every operator of the language, on signals and on the variables that a compiler keeps in their short form.

function all(a, b) {
    var r[24];
    r[0] = a + b;
    r[1] = a - b;
    r[2] = a * b;
    r[3] = a / b;
    r[4] = b == 0 ? 0 : a \ b;
    r[5] = b == 0 ? 0 : a % b;
    r[6] = a ** b;
    r[7] = a << b;
    r[8] = a >> b;
    r[9] = a & b;
    r[10] = a | b;
    r[11] = a ^ b;
    r[12] = ~a;
    r[13] = -a;
    r[14] = a == b;
    r[15] = a != b;
    r[16] = a < b;
    r[17] = a <= b;
    r[18] = a > b;
    r[19] = a >= b;
    r[20] = a && b;
    r[21] = a || b;
    r[22] = !a;
    r[23] = a ? 5 : 7;
    return r;
}

// The same value by another road, which leaves it in another form: as it came, multiplied, or counted up.
function reformed(x, road) {
    if (road == 0) return x;
    if (road == 1) return x * 4294967296 / 4294967296;
    var count = 0;
    if (x > -300 && x < 300) {
        while (count < x) count++;
        while (count > x) count--;
        return count;
    }
    return x + 0;
}

template Operators(n) {
    signal input a;
    signal input b[n];
    signal output out[n][9][24];
    for (var k = 0; k < n; k++) {
        for (var i = 0; i < 9; i++) {
            var r[24] = all(reformed(a, i \ 3), reformed(b[k], i % 3));
            for (var j = 0; j < 24; j++) out[k][i][j] <-- r[j];
        }
    }
}

component main = Operators(8);
