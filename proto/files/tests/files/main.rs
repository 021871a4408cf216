#![cfg(test)]

mod recordings;
mod tcx;
