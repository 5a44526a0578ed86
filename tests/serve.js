// Serves dist/, or a folder named after the port, as the plainest static host would: under a sub-path, with no headers but the type.

import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { argv } from "node:process";
import { fileURLToPath, URL } from "node:url";

const PREFIX = "/some/sub-path/";
const FOLDER = argv[3] ?? fileURLToPath(new URL("../dist", import.meta.url));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

createServer((request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  if (!pathname.startsWith(PREFIX)) return response.writeHead(404).end();
  const name = pathname.slice(PREFIX.length) || "index.html";
  createReadStream(join(FOLDER, name))
    .on("error", () => response.writeHead(404).end())
    .on("open", () => response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }))
    .pipe(response);
}).listen(Number(argv[2]), "127.0.0.1");
