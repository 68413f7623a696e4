//! Sound files, as stereo samples at their own rate.

use std::io::Cursor;
use std::sync::Arc;

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

const OGG_PAGE: &[u8] = b"OggS";
const MOST_SECONDS: u64 = 1800;
/// Half an hour at 48 kHz. It bounds a file of a higher rate too.
const MOST_FRAMES: u64 = MOST_SECONDS * 48_000;
const TOO_LONG: &str = "it is over the limit of 30 minutes, or of 86 million samples a channel";

pub(crate) struct Sample {
    /// Frames a second.
    pub rate: u32,
    /// Left and right. There is at least one.
    pub frames: Vec<[i16; 2]>,
}

fn broken(error: Error) -> String {
    match error {
        Error::Unsupported(_) => "it is not sound in WAV, Ogg Vorbis, MP3 or FLAC".into(),
        _ => format!("it is not a whole WAV, Ogg Vorbis, MP3 or FLAC file ({error})"),
    }
}

/// Whether the last page of an Ogg file is whole, and is marked as the last. Such a file does not
/// state its length, so nothing else tells that it was cut off.
fn ends_its_stream(bytes: &[u8]) -> bool {
    const END_OF_STREAM: u8 = 4;
    let start = bytes.windows(OGG_PAGE.len()).rposition(|it| it == OGG_PAGE).unwrap_or(0);
    bytes[start..].split_at_checked(27).is_some_and(|(header, rest)| {
        let (sizes, body) = rest.split_at_checked(header[26].into()).unwrap_or((&[1], &[]));
        let length: usize = sizes.iter().copied().map(usize::from).sum();
        header[5] & END_OF_STREAM != 0 && body.len() >= length
    })
}

impl Sample {
    pub(super) fn decode(bytes: &Arc<[u8]>) -> Result<Self, String> {
        if bytes.starts_with(OGG_PAGE) && !ends_its_stream(bytes) {
            return Err("it is cut short".into());
        }
        let source =
            MediaSourceStream::new(Box::new(Cursor::new(Arc::clone(bytes))), Default::default());
        let mut format = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(broken)?;
        let track = format.default_track(TrackType::Audio).ok_or("it holds no sound")?;
        let params = track.codec_params.as_ref().and_then(|it| it.audio());
        let params = params.ok_or("it holds no sound that Kugi can play")?;
        let rate = params.sample_rate.filter(|&rate| rate > 0).ok_or("it has no sample rate")?;
        let (id, most) = (track.id, MOST_FRAMES.min(MOST_SECONDS * u64::from(rate)));
        let promised = track.num_frames.unwrap_or(0);
        if promised > most {
            return Err(TOO_LONG.into());
        }
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(params, &Default::default())
            .map_err(broken)?;
        let (mut frames, mut levels) = (Vec::new(), Vec::<f32>::new());
        loop {
            let packet = match format.next_packet() {
                Ok(Some(packet)) if packet.track_id != id => continue,
                Ok(Some(packet)) => packet,
                Ok(None) => break,
                // A WAV that was written to a pipe does not know its length.
                Err(Error::IoError(_)) if promised == 0 => break,
                Err(error) => return Err(broken(error)),
            };
            let audio = match decoder.decode(&packet) {
                // An MP3 that was cut from a longer one begins with a frame that lacks its start.
                Err(Error::DecodeError(_)) => continue,
                audio => audio.map_err(broken)?,
            };
            if (frames.len() + audio.frames()) as u64 > most {
                return Err(TOO_LONG.into());
            }
            levels.resize(audio.samples_interleaved(), 0.0);
            audio.copy_to_slice_interleaved(&mut levels);
            frames.extend(levels.chunks(audio.spec().channels().count().max(1)).map(to_stereo));
        }
        // The length of an MP3 may be only an estimate.
        if frames.is_empty() || (frames.len() as u64) < promised / 10 * 9 {
            return Err("it is cut short, or holds no sound".into());
        }
        frames.shrink_to_fit();
        Ok(Self { rate, frames })
    }
}

/// The first two channels are left and right. Any others go to both, at half power.
fn to_stereo(levels: &[f32]) -> [i16; 2] {
    let rest = levels.get(2..).unwrap_or_default();
    let (shared, room) = (rest.iter().sum::<f32>() * 0.707, (1.0 + 0.5 * rest.len() as f32).sqrt());
    [levels[0], levels[1 % levels.len()]].map(|own| ((own + shared) / room * 32768.0) as i16)
}
