//! Output through cpal, on systems other than Linux.

use std::sync::mpsc;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{Feed, Mixer};

/// Plays until the speaker is dropped or the stream ends.
pub(super) fn run(feed: &Feed) -> Option<()> {
    let device = cpal::default_host().default_output_device()?;
    let config: cpal::StreamConfig = device.default_output_config().ok()?.into();
    let channels = usize::from(config.channels).max(1);
    let mut mixer = Mixer::new(config.sample_rate);
    let mut block = Vec::new();
    let (finish, finished) = mpsc::sync_channel(1);
    let (feed, fail) = (feed.clone(), finish.clone());
    let fill = move |out: &mut [f32], _: &cpal::OutputCallbackInfo| {
        if feed.poll(&mut mixer).is_none() {
            let _ = finish.try_send(());
        }
        block.resize(out.len() / channels, [0.0; 2]);
        mixer.fill(&mut block);
        out.fill(0.0);
        for (frame, &[left, right]) in out.chunks_mut(channels).zip(&block) {
            match frame {
                [mono] => *mono = (left + right) / 2.0,
                _ => frame[..2].copy_from_slice(&[left, right]),
            }
        }
    };
    // WASAPI ends a stream whose device goes, or is no longer the default. Core Audio moves it.
    let on_error = move |error: cpal::Error| {
        use ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
        if !matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun) {
            let _ = fail.try_send(());
        }
    };
    let stream = device.build_output_stream(config, fill, on_error, None).ok()?;
    stream.play().ok()?;
    finished.recv().ok()
}
