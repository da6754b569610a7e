import { render } from "preact";
import { App } from "./app.tsx";
import { ignoreDoubleClicks } from "./parts/double-clicks.ts";
import "./styles/index.css";

ignoreDoubleClicks();
render(<App />, document.getElementById("app") as HTMLElement);
