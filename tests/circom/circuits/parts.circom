pragma circom 2.0.0;

// Components of several types in one array, arrays of constants, a log, and each way in which inputs can be refused.

template Below(limit) {
    signal input in;
    signal output out;
    assert(in < limit);
    out <== in * in;
}

template Weighted(n) {
    signal input in[n];
    signal output out;
    var weights[5] = [11, 12, 13, 0, 21888242871839275222246405745257275088548364400416034343698204186575808495];
    component squares[n];
    var sum = 0;
    for (var i = 0; i < n; i++) {
        squares[i] = Below(100 + i);
        squares[i].in <== in[i];
        sum += weights[i] * squares[i].out;
    }
    out <== sum;
}

template Parts() {
    signal input rows[2][5];
    signal input divisor;
    signal input rounds;
    signal output out;
    component sums[2];
    for (var i = 0; i < 2; i++) {
        sums[i] = Weighted(5);
        for (var j = 0; j < 5; j++) sums[i].in[j] <== rows[i][j];
    }
    var count = 0;
    while (count < rounds) count++;
    signal share;
    share <-- (sums[0].out + count) \ divisor;
    log(divisor);
    out <== share * sums[1].out;
}

component main = Parts();
