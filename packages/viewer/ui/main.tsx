import { render } from "preact";
import "./styles/index.css";

render(<h1>are-sim</h1>, document.getElementById("app") as HTMLElement);
