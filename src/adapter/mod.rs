//! Batches as the tensors of a training framework. Each is behind the feature of its name.

#[cfg(feature = "burn")]
pub mod burn;
#[cfg(feature = "candle")]
mod candle;
#[cfg(feature = "tch")]
mod tch;
