// A filter for the server's output that stands in for a client 32 MiB behind: it
// drops the transcript's events, and marks the next state as stale.
import { StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const writer = new StreamMessageWriter(process.stdout);
let dropped = false;
new StreamMessageReader(process.stdin).listen((message) => {
  if (message.method === "radian/item" || message.method === "radian/delta") {
    dropped = true;
    return;
  }
  if (message.method === "radian/state") {
    message.params.state.stale = dropped;
    dropped = false;
  }
  writer.write(message);
});
