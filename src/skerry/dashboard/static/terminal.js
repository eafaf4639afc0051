// A guest's serial port in term.js. The console's token is this page's fragment.

const status = document.querySelector("[role=status]");
const address = new URL("../../console/websocket", location.href.replace(/^http/, "ws"));
address.searchParams.set("token", location.hash.slice(1));

Terminal.colors[256] = "#071218";
Terminal.colors[257] = "#cfe3ea";
const terminal = new Terminal({ cols: 80, rows: 24, useStyle: false, cursorBlink: false });
terminal.open(document.querySelector("main"));

const socket = new WebSocket(address);
const decoder = new TextDecoder();
socket.binaryType = "arraybuffer";
socket.onopen = () => (status.textContent = "Connected. Press Enter to get a prompt.");
socket.onmessage = ({ data }) => terminal.write(decoder.decode(data, { stream: true }));
socket.onclose = ({ reason }) => (status.textContent = `Disconnected. ${reason} Reload to connect again.`);
terminal.on("data", (keys) => socket.readyState === WebSocket.OPEN && socket.send(keys));
