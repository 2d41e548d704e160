//! `default<O0>`, `default<O1>` and `default<O2>`.
//!
//! A function is simplified after its callees, which are finished by then, have been inlined. A pass is here only
//! where it pays for its time on real programs.

pub(super) const DEFAULTS: [(&str, &str); 3] = [("O0", "always-inline"), ("O1", O1), ("O2", O2)];

const O1: &str = "lower-expect, sroa, simplifycfg,
    cgscc(
        inline, sroa, early-cse, simplifycfg<switch-range-to-icmp>, instcombine,
        loop-rotate, licm, indvars, loop-deletion,
        sccp, adce, simplifycfg<switch-range-to-icmp>, function-attrs),
    globaldce";

const O2: &str = "lower-expect, sroa, early-cse, simplifycfg,
    cgscc(
        inline, sroa, early-cse<memssa>, jump-threading, simplifycfg<switch-range-to-icmp>, instcombine,
        reassociate, loop-rotate, licm, indvars, loop-deletion, loop-unroll-full,
        sroa, gvn, sccp, instcombine, dse, adce, simplifycfg<switch-range-to-icmp;hoist-common-insts>,
        function-attrs),
    globaldce";
