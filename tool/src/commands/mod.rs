pub mod bench;
pub mod check;
pub mod devices;
pub mod explain;
pub mod replace;
pub mod run;
pub mod tune;
