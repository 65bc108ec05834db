pragma circom 2.2.0;

// Buses as inputs, and a log with text.

bus Point() {
    signal x;
    signal y[2];
}

template Buses() {
    input Point() p[2];
    signal input scale;
    signal output out;
    signal product <== p[0].x * p[1].y[1];
    log("the product is", product, "at scale", scale);
    log();
    log("done");
    out <== product * scale + p[0].y[0] - p[1].x;
}

component main = Buses();
