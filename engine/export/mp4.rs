//! An MP4 made by ffmpeg: pictures are piped to it while sound goes to a file, and then it joins the two.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::loudness::normalise;
use crate::draft::Draft;
use crate::frame::{Music, Sound};
use crate::sound::Mixer;

const RATE: u32 = 48_000;
const NO_FFMPEG: &str = "MP4 needs the ffmpeg program, which was not found. \
Install it (see https://ffmpeg.org/download.html, or your system's ffmpeg package), or write a .gif";
/// H.264 in 4:2:0 needs even sides. Players assume BT.709, which is not what ffmpeg converts to by default.
/// The tags are set by a filter, as ffmpeg 9 drops them if they are given as options.
const PICTURE_OPTIONS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,\
setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 -c:v libx264 -preset veryfast -crf 18 -f mp4";

pub(super) struct Mp4 {
    // It comes first, so that its file is closed before the draft removes that.
    encoder: Ffmpeg,
    /// The mix, before it is brought to its loudness.
    samples: BufWriter<File>,
    pictures: Draft,
    sound: Draft,
    film: Draft,
    program: &'static str,
    mixer: Mixer,
    fps: f64,
    frames: u64,
    mixed: u64,
}

impl Mp4 {
    pub fn create(
        program: &'static str,
        path: &Path,
        [width, height]: [u16; 2],
        fps: f64,
    ) -> Result<Self, String> {
        let (film, pictures, sound) =
            (Draft::beside(path)?, Draft::beside(path)?, Draft::beside(path)?);
        let input = format!(
            "-f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {fps} -i pipe:0"
        );
        let encoder = Ffmpeg::start(program, &[(&format!("{input} {PICTURE_OPTIONS}"), &pictures)]);
        let encoder = encoder.map_err(|why| film.error(why))?;
        let samples = BufWriter::new(tempfile::tempfile().map_err(|why| film.error(why))?);
        Ok(Self {
            encoder,
            samples,
            pictures,
            sound,
            film,
            program,
            mixer: Mixer::new(RATE),
            fps,
            frames: 0,
            mixed: 0,
        })
    }

    pub fn push(
        &mut self,
        rgba: &[u8],
        sounds: &[Sound],
        music: Option<&Music>,
    ) -> Result<(), String> {
        let behind = self.frames as f64 / self.fps - self.mixed as f64 / f64::from(RATE);
        self.mixer.follow(
            music.map(|it| Music { position: it.position - behind, ..it.clone() }).as_ref(),
        );
        for sound in sounds {
            self.mixer.play(sound, sound.time - self.mixed as f64 / f64::from(RATE));
        }
        // Only up to this frame's start: sounds made while it shows come with the next.
        self.mix()?;
        self.frames += 1;
        self.encoder.write(rgba).map_err(|why| self.film.error(why))
    }

    pub fn is_ringing(&self) -> bool {
        self.mixer.is_ringing()
    }

    pub fn finish(mut self) -> Result<(), String> {
        if self.frames == 0 {
            return Err(self.film.error("the film has no frames"));
        }
        self.mix()?;
        self.samples.flush().map_err(|why| self.film.error(why))?;
        normalise(self.samples.get_mut(), RATE, &mut BufWriter::new(self.sound.file()?))
            .map_err(|why| self.film.error(why))?;
        self.encoder.wait().map_err(|why| self.film.error(why))?;
        let files = [
            ("-f mp4 -i", &self.pictures),
            (&format!("-f f32le -ar {RATE} -ac 2 -i"), &self.sound),
            ("-c:v copy -c:a aac -b:a 256k -movflags +faststart -f mp4", &self.film),
        ];
        Ffmpeg::start(self.program, &files)
            .and_then(|mut joiner| joiner.wait())
            .map_err(|why| self.film.error(why))?;
        self.film.commit()
    }

    /// Makes the sound up to the end of the frames so far.
    fn mix(&mut self) -> Result<(), String> {
        let end = (self.frames as f64 / self.fps * f64::from(RATE)).round() as u64;
        let mut block = [[0.0; 2]; 1024];
        while self.mixed < end {
            let block = &mut block[..(end - self.mixed).min(1024) as usize];
            self.mixer.fill(block);
            self.mixed += block.len() as u64;
            self.samples
                .write_all(bytemuck::cast_slice(block))
                .map_err(|why| self.film.error(why))?;
        }
        Ok(())
    }
}

/// A running ffmpeg, which is stopped when dropped.
struct Ffmpeg {
    child: Child,
    /// Its standard error. Unlike a pipe, a file never fills up and stalls it.
    log: File,
}

impl Ffmpeg {
    /// Takes each file with the options that precede it.
    fn start(program: &str, files: &[(&str, &Draft)]) -> Result<Self, String> {
        let mut command = Command::new(program);
        command.args(["-nostdin", "-loglevel", "error", "-y"]);
        for (options, file) in files {
            // The prefix stops any name from being read as an option or a protocol.
            let mut name = OsString::from("file:");
            name.push(file.path());
            command.args(options.split(' ')).arg(name);
        }
        let no_log = |why| format!("no temporary file for ffmpeg's messages: {why}");
        let log = tempfile::tempfile().map_err(no_log)?;
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone().map_err(no_log)?);
        match command.spawn() {
            Ok(child) => Ok(Self { child, log }),
            Err(why) if why.kind() == io::ErrorKind::NotFound => Err(NO_FFMPEG.to_owned()),
            Err(why) => Err(format!("ffmpeg did not start: {why}")),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), String> {
        match self.child.stdin.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            // A broken pipe says little; its log has the reason.
            _ => self.wait().and(Err("ffmpeg stopped early".to_owned())),
        }
    }

    /// Closes its input and waits for it to end.
    fn wait(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|why| format!("ffmpeg was lost: {why}"))?;
        if status.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        let _ = self.log.rewind().and_then(|()| (&self.log).take(1000).read_to_end(&mut said));
        Err(format!("ffmpeg failed ({status})\n{}", String::from_utf8_lossy(&said))
            .trim_end()
            .to_owned())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
