//! Headless Chromium, on its own SwiftShader. A page asks this process for one job after another.

use crate::runtime::{Program, ROW, Runtime};
use occlude_pack::Ray;
use occlude_wgpu::GROUP;
use serde_json::json;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

/// Far longer than a job takes, on a busy machine too.
const PATIENCE: Duration = Duration::from_secs(300);

const FLAGS: [&str; 8] = [
    "--headless",
    // CI runs as root, for which there is no sandbox. The browser opens only our page.
    "--no-sandbox",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-gpu-watchdog",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Chromium {
    server: Server,
    browser: Child,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let (server, profile) = (Server::http("127.0.0.1:0").unwrap(), TempDir::new().unwrap());
        let mut browser = Command::new("chromium");
        browser.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        browser.arg(format!("http://{}/", server.server_addr())).stderr(Stdio::null());
        let browser = browser.spawn().expect("cannot start chromium");
        let chromium = Self { server, browser, _profile: profile };
        let html = Header::from_bytes("Content-Type", "text/html").unwrap();
        let page = Response::from_string(include_str!("page.html")).with_header(html);
        chromium.request("/").respond(page).unwrap();
        chromium
    }

    /// The page's next request, which is for `path` unless it reports an error.
    fn request(&self, path: &str) -> Request {
        let request = self.server.recv_timeout(PATIENCE).unwrap();
        let mut request = request.unwrap_or_else(|| panic!("Chromium did not ask for {path}"));
        if request.url() != path {
            let message = std::io::read_to_string(request.as_reader()).unwrap();
            panic!("Chromium sent {}: {message}", request.url());
        }
        request
    }
}

impl Runtime for Chromium {
    fn run(&self, program: &Program, scene: &[u8], rays: &[Ray], answer_bytes: usize) -> Vec<u8> {
        let count = rays.len() as u32;
        let job = json!({
            "code": program.source,
            "constants": program.tag.map_or(json!({}), |tag| json!({ "OCCLUDE_TAG": tag })),
            "pixels": program.in_fragments.then_some([ROW, count.div_ceil(ROW)]),
            "groups": count.div_ceil(GROUP),
            "answerBytes": answer_bytes,
        });
        let (job, rays) = (job.to_string(), bytemuck::cast_slice(rays));
        for (path, bytes) in [("/job", job.as_bytes()), ("/scene", scene), ("/rays", rays)] {
            self.request(path).respond(Response::from_data(bytes)).unwrap();
        }
        let (mut request, mut answers) = (self.request("/answers"), vec![]);
        request.as_reader().read_to_end(&mut answers).unwrap();
        request.respond(Response::empty(204)).unwrap();
        answers
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Its other processes end when this one does.
        _ = self.browser.kill().and_then(|()| self.browser.wait());
    }
}
