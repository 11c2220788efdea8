//! Replays the calls of forge's tests on two builds.
