import { exercise } from "./exercise.js";

self.onmessage = ({ data }) => exercise(data).then(postMessage, reportError);
