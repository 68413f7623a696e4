//! Tests of finding, decoding and remembering files.
