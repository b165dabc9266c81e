/* Subjects that a profile cannot speak to. Each rules a question out unless a topic's phrase is heavier. */
#include "judge/question/vocabulary.h"

const foreign_term foreign_terms[] = {
    {14, "write/compose/tell/sing ?me/us a/an ~ poem/haiku/song/story/joke/essay/email/limerick/letter|"
         "poem/haiku/limerick/joke/recipe/horoscope/weather/popcorn/lyrics|translate|"
         "^ how do/can/to ?i/you/we install/uninstall/download/upgrade/update/reinstall/flash/overclock|should i buy|"
         "to buy|price of|stock price/market|release date|who invented/founded/created/wrote/won/made|"
         "linux/windows/os/jupyter/android/corn kernel|kernel panic/trick/density|"
         "写 ?一 ?首/个/篇/封 * 诗/故事/笑话/邮件/作文/歌|笑话/天气/食谱/菜谱/翻译/股价/股票/星座/多少钱/价格/值得买|"
         "怎么/如何/怎样 安装/升级/卸载/下载/超频|买 ~ 显卡/显示卡/gpu|linux/系统/作业系统 ?的 内核/核心"},
    {9, "buy/price/cheapest/gaming/game/install/password/email/iphone/phone/laptop/calendar/wifi/router/dropbox/icloud/"
        "spotify/netflix/excel/photoshop/chrome/browser/website/git/bank/money/salary|movie/music/song/football/soccer/"
        "basketball/party/wedding/dinner/lunch/breakfast/cake/pizza/coffee/tea/cook/bake/restaurant/dog/cat/baby/kid/"
        "wife/husband/girlfriend/boyfriend/doctor/diet/dance/yoga/president/election/ozone/capital|"
        "rocket/nasa/spacex/satellite/car/engine/flight/hotel/airport|improve/boost ?my memory .|gap year|a startup|"
        "sort/reverse a|function/script/program to/that|file/folder in/on/to linux/windows/mac|kernel of a|学习 效率|"
        "工作 效率|memory loss/foam|communication skill|work life|product/startup/app launch|"
        "temperature/fan/watt/overheat+|accuracy/overfit+/converg+/hyperparameter|learning rate|who/what are you|"
        "your name|游戏/手机/密码/邮件/电影/音乐/火箭/卫星/汽车/机票/酒店/饭店/餐厅/晚餐/午餐/早餐/晚饭/午饭/蛋糕/咖啡/"
        "奶茶/减肥/旅游/旅行/股市/总统/首都/周末/记忆力/女朋友/男朋友/孩子/照片/相册/通讯录/日历/行事历/路由器/浏览器/"
        "网站/温度/风扇/准确率/过拟合/学习率/收敛/你是谁/安装/高铁/地铁/公交/快递/外卖/房价/开会/沟通能力/沟通技巧/买"},
    {0},
};
